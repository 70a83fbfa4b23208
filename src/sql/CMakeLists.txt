colonnade_layer(sql
  SOURCES
    bind/binder.cc
    bind/cells.cc
    bind/expressions.cc
    bind/from.cc
    bind/grouping.cc
    bind/names.cc
    bind/queries.cc
    bind/scope.cc
    bind/select.cc
    bind/where.cc
    parse/expressions.cc
    parse/grammar.cc
    parse/lexer.cc
    parse/options.cc
    parse/parser.cc
    parse/queries.cc
    parse/tokens.cc
    run/change.cc
    run/insert.cc
    run/lookup.cc
    run/run.cc
    run/statements.cc
  PUBLIC colonnade_query
  PRIVATE absl::inlined_vector absl::strings Boost::headers colonnade_formats)
