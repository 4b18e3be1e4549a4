//! The Python worker. The engine starts it; it is no use on its own.

#[global_allocator]
static ALLOCATOR: pegboard_sandbox::LimitedAllocator = pegboard_sandbox::LimitedAllocator;

fn main() -> std::io::Result<()> {
    pegboard_sandbox::serve()
}
