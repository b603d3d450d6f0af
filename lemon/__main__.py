from lemon.cli.app import main

main()
