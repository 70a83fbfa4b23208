#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include "colonnade/batch_source.h"
#include "exec/task.h"

namespace colonnade::stages {

template <class Row>
struct Node {
  // What is known without asking, such as the name.
  Row known = {};
  // Returns the full row, and throws soon after a request to stop. If empty, nothing is asked.
  std::function<Row(std::stop_token)> ask;
};

template <class Row>
class AskingProducer final : public Producer<std::vector<Row>> {
 public:
  AskingProducer(std::vector<Node<Row>> nodes, std::chrono::milliseconds patience)
      : nodes_(std::move(nodes)), patience_(patience) {}

  bool Produce(std::vector<Row>& rows, std::stop_token stop) override {
    if (!std::exchange(asked_, true)) AskAll(stop);
    for (const Node<Row>& node : nodes_) rows.push_back(node.known);
    return false;
  }

  bool CanRewind() const noexcept override { return true; }

 private:
  void AskAll(const std::stop_token& stop) {
    std::stop_source give_up;
    const std::stop_callback on_stop(stop, [&] { give_up.request_stop(); });
    // The timer has a thread of its own, since silent nodes may fill the pool.
    const std::jthread timer([&](const std::stop_token& all_answered) {
      SleepFor(patience_, all_answered);
      give_up.request_stop();
    });
    RunInParallel(nodes_.size(), [&](size_t index) {
      Node<Row>& node = nodes_[index];
      try {
        if (node.ask) node.known = node.ask(give_up.get_token());
      } catch (...) {
        if (!give_up.stop_requested()) throw;
      }
    });
  }

  std::vector<Node<Row>> nodes_;
  const std::chrono::milliseconds patience_;
  bool asked_ = false;
};

// Yields one row for each node, in order. One load asks them all at once. A node that is silent
// for `patience` gives its known row; any other failure fails the load. A rewind asks nobody.
template <class Row>
BatchIteratorPtr<Row> AskNodes(std::vector<Node<Row>> nodes,
                               std::chrono::milliseconds patience = std::chrono::seconds(3)) {
  return MakeSource(std::make_unique<AskingProducer<Row>>(std::move(nodes), patience));
}

}  // namespace colonnade::stages
