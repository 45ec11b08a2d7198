from keyshelf.cli import main

main()
