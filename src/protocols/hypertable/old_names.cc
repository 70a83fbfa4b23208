#include <utility>

#include "protocols/hypertable/methods.h"

namespace colonnade::thrift {

void AddOldNames(Service& service) {
  constexpr std::pair<std::string_view, std::string_view> kOldAndCurrent[] = {
      {"cancel_mutator_async", "async_mutator_cancel"},
      {"close_mutator_async", "async_mutator_close"},
      {"flush_mutator_async", "async_mutator_flush"},
      {"open_mutator_async", "async_mutator_open"},
      {"set_cell_async", "async_mutator_set_cell"},
      {"set_cell_as_array_async", "async_mutator_set_cell_as_array"},
      {"set_cells_async", "async_mutator_set_cells"},
      {"set_cells_as_arrays_async", "async_mutator_set_cells_as_arrays"},
      {"set_cells_serialized_async", "async_mutator_set_cells_serialized"},
      {"cancel_scanner_async", "async_scanner_cancel"},
      {"close_scanner_async", "async_scanner_close"},
      {"open_scanner_async", "async_scanner_open"},
      {"cancel_future", "future_cancel"},
      {"close_future", "future_close"},
      {"get_future_result", "future_get_result"},
      {"get_future_result_as_arrays", "future_get_result_as_arrays"},
      {"get_future_result_serialized", "future_get_result_serialized"},
      {"open_future", "future_open"},
      {"hql_exec2", "hql_exec_as_arrays"},
      {"hql_query2", "hql_query_as_arrays"},
      {"close_mutator", "mutator_close"},
      {"flush_mutator", "mutator_flush"},
      {"open_mutator", "mutator_open"},
      {"close_namespace", "namespace_close"},
      {"create_namespace", "namespace_create"},
      {"drop_namespace", "namespace_drop"},
      {"exists_namespace", "namespace_exists"},
      {"get_listing", "namespace_get_listing"},
      {"open_namespace", "namespace_open"},
      {"close_scanner", "scanner_close"},
      {"next_cells", "scanner_get_cells"},
      {"next_cells_as_arrays", "scanner_get_cells_as_arrays"},
      {"next_cells_serialized", "scanner_get_cells_serialized"},
      {"next_row", "scanner_get_row"},
      {"next_row_as_arrays", "scanner_get_row_as_arrays"},
      {"next_row_serialized", "scanner_get_row_serialized"},
      {"open_scanner", "scanner_open"},
      {"refresh_shared_mutator", "shared_mutator_refresh"},
      {"offer_cell", "shared_mutator_set_cell"},
      {"offer_cell_as_array", "shared_mutator_set_cell_as_array"},
      {"offer_cells", "shared_mutator_set_cells"},
      {"offer_cells_as_arrays", "shared_mutator_set_cells_as_arrays"},
      {"drop_table", "table_drop"},
      {"exists_table", "table_exists"},
      {"get_table_id", "table_get_id"},
      {"get_schema", "table_get_schema"},
      {"get_schema_str", "table_get_schema_str"},
      {"get_schema_str_with_ids", "table_get_schema_str_with_ids"},
      {"get_table_splits", "table_get_splits"},
      {"rename_table", "table_rename"},
  };
  for (const auto& [old, current] : kOldAndCurrent) service.AddAlias(old, current);
}

}  // namespace colonnade::thrift
