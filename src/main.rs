//! The `statemig` command.

mod cli;

// A large state makes millions of small allocations, on all cores.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// As a delay of the allocator.
const NEVER: std::ffi::c_long = -1;

fn main() -> std::process::ExitCode {
    let status = cli::main();
    // The system is about to take all memory back at once. The allocator would do it piece by piece.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, NEVER);
    status
}
