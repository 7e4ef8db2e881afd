from handspell.cli import main

main(prog_name="handspell")
