// Prints how to lower the ABI ID that it is given, from the crate ptx-intrinsics-table.
fn main() {
    let abi_id = std::env::args().nth(1).expect("an ABI ID");
    let intrinsic = ptx_intrinsics_table::find(&abi_id).expect("an active ABI ID");
    match intrinsic.llvm {
        Some(name) => println!("call {name}, with the constants {:?}", intrinsic.fixed),
        None => println!("asm {}", intrinsic.ptx),
    }
    println!("{:?} from {:?}", intrinsic.signature.effects, intrinsic.targets[0]);
}
