#pragma once

#include <string>
#include <string_view>

#include "colonnade/schema.h"

// Schemas in Hypertable's XML.
namespace colonnade::hypertable {

// The text ends in a newline. Ids and generations appear only `with_ids`.
std::string SchemaToXml(const Schema& schema, bool with_ids);

// Throws kSchemaParseError.
Schema SchemaFromXml(std::string_view xml);

}  // namespace colonnade::hypertable
