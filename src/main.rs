fn main() -> std::process::ExitCode {
    pyrolith::cli::main()
}
