colonnade_layer(hql
  SOURCES
    parse/index_clauses.cc
    parse/parser.cc
    parse/schema_clauses.cc
    parse/select_clauses.cc
    parse/token_stream.cc
    parse/where_clause.cc
    parse/write_clauses.cc
    run/dispatch.cc
    run/execution.cc
    run/help.cc
    run/index_statements.cc
    run/live_scan.cc
    run/namespace_statements.cc
    run/operator_statements.cc
    run/output.cc
    run/scan_of_select.cc
    run/schema_edits.cc
    run/schema_text.cc
    run/select_statement.cc
    run/table_statements.cc
    run/transaction_statements.cc
    run/write_statements.cc
    session.cc
    statement_kind.cc
  PUBLIC colonnade_api
  PRIVATE absl::strings absl::time colonnade_formats colonnade_hypertable colonnade_io
          colonnade_query colonnade_sql PkgConfig::re2)
