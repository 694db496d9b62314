from ladderboard_cli.main import main

main()
