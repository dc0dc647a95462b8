from codewitness_cli.main import main

main()
