from cortex_hooks.cli.main import main

main()
