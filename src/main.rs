fn main() -> std::process::ExitCode {
    frazil::cli::main()
}
