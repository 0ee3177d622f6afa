from envlint.cli.main import main

main()
