#include "protocols/bigtable/rpc.h"

#include <utility>

#include "colonnade/error.h"

namespace colonnade::bigtable {

void Rpc::HandleEvents(std::shared_ptr<const Source> source) {
  grpc::ServerCompletionQueue& queue = source->queue;
  Accept(std::exchange(source, nullptr));
  void* tag = nullptr;
  for (bool is_ok = false; queue.Next(&tag, &is_ok);) {
    const Event event = std::move(*static_cast<Event*>(tag));
    if (event.handle != nullptr) std::invoke(event.handle, event.rpc, is_ok);
  }
}

std::string_view Rpc::Header(std::string_view name) const {
  const auto found = context_.client_metadata().find({name.data(), name.size()});
  if (found == context_.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

void Rpc::Cancel() {
  stop_.request_stop();
  context_.TryCancel();
}

void Rpc::Send(const grpc::ByteBuffer& response) {
  stream_.Write(response, Await(step_, &Rpc::OnSent));
  const auto has_outcome = [this] { return is_sent_.has_value(); };
  std::unique_lock lock(mutex_);
  if (!on_sent_.wait_for(lock, source_->idle_timeout, has_outcome)) {
    lock.unlock();
    Cancel();
    lock.lock();
    on_sent_.wait(lock, has_outcome);
  }
  if (std::exchange(is_sent_, std::nullopt) == false)
    throw Error(Code::kCancelled, "the client has gone");
}

void Rpc::Finish(const grpc::Status& status, const grpc::ByteBuffer& last) {
  Event* const end = Await(step_, nullptr);
  if (last.Valid()) return stream_.WriteAndFinish(last, {}, status, end);
  stream_.Finish(status, end);
}

void Rpc::Accept(const std::shared_ptr<const Source>& source) {
  const auto rpc = std::make_shared<Rpc>(source);
  rpc->context_.AsyncNotifyWhenDone(rpc->Await(rpc->done_, &Rpc::OnDone));
  source->service.RequestCall(&rpc->context_, &rpc->stream_, &source->queue, &source->queue,
                              rpc->Await(rpc->step_, &Rpc::OnAccepted));
}

Rpc::Event* Rpc::Await(Event& event, void (Rpc::*handle)(bool is_ok)) {
  event = {handle, shared_from_this()};
  return &event;
}

void Rpc::OnAccepted(bool is_ok) {
  if (!is_ok) {  // The server is shutting down, and a call that has not begun is never done.
    done_ = {};
    return;
  }
  stream_.Read(&request_, Await(step_, &Rpc::OnRead));
  Accept(source_);
}

void Rpc::OnRead(bool /*is_ok*/) { source_->on_request(shared_from_this()); }

void Rpc::OnSent(bool is_ok) {
  const std::lock_guard lock(mutex_);
  is_sent_ = is_ok;
  on_sent_.notify_one();
}

void Rpc::OnDone(bool /*is_ok*/) {
  if (context_.IsCancelled()) stop_.request_stop();
}

}  // namespace colonnade::bigtable
