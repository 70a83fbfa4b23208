# Tests of `colonnade serve --bigtable`, through Google's Python client.
colonnade_pytest(bigtable)
