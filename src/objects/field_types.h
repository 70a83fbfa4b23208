#pragma once

#include "objects/layout.h"

namespace colonnade::objects {

// Gives each family of the store's table the type by which SQL reads its unqualified column. That
// is none, unless the column is a field whose values are scalars of one type in every version.
void DeclareFieldTypes(const Layout& layout, Schema& table);

}  // namespace colonnade::objects
