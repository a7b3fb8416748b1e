from optmd.cli.app import main

main()
