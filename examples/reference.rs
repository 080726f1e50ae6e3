//! Prints `docs/commands.md`.

fn main() {
    print!("{}", vaultwright::render_reference());
}
