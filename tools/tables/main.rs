//! Remakes the generated tables of the providers that it is given, or of all. `tools/remake-tables` runs it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    statemig::tables::run(&arguments)
}
