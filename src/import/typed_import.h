#pragma once

#include <memory>

#include "import/inference.h"
#include "import/source.h"

namespace colonnade::import {

// Puts the records in a typed table, in up to three more passes. If `table` is null, it creates one
// with the types of the survey.
hql::Progress ImportTyped(Database& database, std::shared_ptr<Table> table, Source& source,
                          const Survey& survey);

}  // namespace colonnade::import
