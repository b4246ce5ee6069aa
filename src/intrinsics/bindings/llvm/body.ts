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

  /** Gives an address another pointer type, and keeps its bits. */
  retype(address: string, from: string, to: string): string {
    return from === to ? address : this.convert(this.convert(address, from, "i64"), "i64", to);
  }
}
