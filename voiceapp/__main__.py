from voiceapp.cli import main

main()
