#pragma once

#include <memory>

#include "engine/cursor.h"

namespace colonnade {

// Returns a cursor over the cells of a space that has packs, whether they are packed or not.
// `stored` must outlive it.
std::unique_ptr<Cursor> NewUnpackingCursor(const SpaceReader& stored, const Space& space,
                                           const KeyRange& range, CursorOptions options);

}  // namespace colonnade
