/** The instructions of a function, whose values are numbered as they are made. */
export class Body {
  text = "";
  private count = 0;

  run(instruction: string): void {
    this.text += `  ${instruction}\n`;
  }

  value(instruction: string): string {
    const name = `%${++this.count}`;
    this.run(`${name} = ${instruction}`);
    return name;
  }

  convert(value: string, from: string, to: string): string {
    if (from === to) return value;
    const [fromPointer, toPointer] = [from.startsWith("ptr"), to.startsWith("ptr")];
    const cast = fromPointer ? (toPointer ? "addrspacecast" : "ptrtoint") : toPointer ? "inttoptr" : "bitcast";
    return this.value(`${cast} ${from} ${value} to ${to}`);
  }
}
