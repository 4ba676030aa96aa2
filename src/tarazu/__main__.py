from tarazu.cli import main

main()
