from rammendo.cli import main

main()
