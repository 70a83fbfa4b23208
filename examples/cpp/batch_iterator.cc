// Writes a batch iterator, puts it in a pipeline, and consumes that.

#include <colonnade/batch_source.h>
#include <colonnade/stages/filtering.h>
#include <colonnade/stages/limiting.h>
#include <colonnade/stream.h>

#include <iostream>
#include <vector>

namespace {

// Never ends. Produce() runs on the pool, so it could as well wait for a disk or a network.
class Squares final : public colonnade::Producer<std::vector<int64_t>> {
 public:
  bool Produce(std::vector<int64_t>& batch, std::stop_token /*stop*/) override {
    for (; batch.size() < 100; ++next_) batch.push_back(next_ * next_);
    return true;
  }

 private:
  int64_t next_ = 1;
};

}  // namespace

int main() {
  using namespace colonnade;
  BatchIteratorPtr<int64_t> rows = MakeSource(std::make_unique<Squares>(), {.prefetch = true});
  rows = stages::Filter(std::move(rows), [](int64_t square) { return square % 1000 == 444; });
  rows = stages::Limit(std::move(rows), 3);
  for (const int64_t square : Stream(std::move(rows))) std::cout << square << '\n';
}
