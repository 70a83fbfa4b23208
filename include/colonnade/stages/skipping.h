#pragma once

#include <cstdint>
#include <utility>

#include "colonnade/internal/group_counter.h"
#include "colonnade/stages/filtering.h"

#pragma GCC visibility push(default)

namespace colonnade::stages {

// Drops the first `count` rows.
template <class Row>
BatchIteratorPtr<Row> Skip(BatchIteratorPtr<Row> source, int64_t count) {
  return Filter(std::move(source),
                [count, seen = int64_t{0}](const Row& /*row*/) mutable { return ++seen > count; });
}

// Drops the first `count` groups (see GroupCounter).
template <class Row, class Key>
BatchIteratorPtr<Row> SkipGroups(BatchIteratorPtr<Row> source, int64_t count, Key key) {
  return Filter(std::move(source), [count, group_of = GroupCounter(std::move(key)),
                                    past = false](const Row& row) mutable {
    past = past || group_of(row) > count;
    return past;
  });
}

}  // namespace colonnade::stages

#pragma GCC visibility pop
