# Tests of the built programs, through stock Thrift clients and a terminal.
colonnade_pytest(programs)
