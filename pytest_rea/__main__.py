from pytest_rea.cli import main

main(prog_name="rea")
