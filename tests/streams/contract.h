#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "colonnade/batch_iterator.h"
#include "streams/rig.h"

namespace colonnade::test {

// An iterator of any row type. It adds no check of its own.
class Subject : public BatchIterator<const void*> {
 public:
  virtual const void* CurrentAddress() const = 0;
  virtual std::string ShowCurrent() const = 0;
};

template <class Row, class Show>
std::unique_ptr<Subject> AsSubject(BatchIteratorPtr<Row> rows, Show show) {
  struct Erased final : Subject {
    Erased(BatchIteratorPtr<Row> source, Show shown) : rows(std::move(source)), show(shown) {}

    const void* const& Current() const noexcept override { return address; }
    const void* CurrentAddress() const override { return &rows->Current(); }
    std::string ShowCurrent() const override { return show(rows->Current()); }
    bool MoveNext() override { return rows->MoveNext(); }
    bool CanRewind() const noexcept override { return rows->CanRewind(); }
    void MoveToStart() override { rows->MoveToStart(); }
    bool AllLoaded() const override { return rows->AllLoaded(); }
    Load LoadNextBatch() noexcept override { return rows->LoadNextBatch(); }
    void Close() noexcept override { rows->Close(); }
    void Kill(std::exception_ptr cause) noexcept override { rows->Kill(cause); }

    BatchIteratorPtr<Row> rows;
    Show show;
    const void* address = &rows->Current();
  };
  return std::make_unique<Erased>(std::move(rows), show);
}

struct Contract {
  // Makes a fresh iterator, with any sources that it needs from the rig.
  std::function<std::unique_ptr<Subject>(Rig&)> make;
  std::vector<std::string> expected;
  bool any_order = false;
};

// Checks all of BatchIterator's contract, over sources of many kinds. Keep the input small.
void CheckContract(const Contract& contract);

}  // namespace colonnade::test
