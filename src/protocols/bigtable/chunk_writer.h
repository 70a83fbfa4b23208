#pragma once

#include <google/protobuf/arena.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "bigtable_data.pb.h"
#include "protocols/bigtable/call.h"
#include "protocols/bigtable/filter_step.h"

namespace colonnade::bigtable {

// Turns the cells of a read into the responses of ReadRows.
//
// Clients of an emulator take 4 MiB in a message, and Go's fails if a response ends within a row.
// So responses are small and end between rows. Only a row above 3 MiB is split, values too, and for
// Go not even that. The last chunk of a row must carry its commit, so a chunk is never sent before
// it is known whether another follows it. Not thread-safe.
class ChunkWriter {
 public:
  using Response = google::bigtable::v2::ReadRowsResponse;

  // The call and `send` must outlive this object.
  ChunkWriter(const Call& call, Send<Response> send);

  // Adds the next cell of the current row. Throws kInvalidOperation if the client cannot take the
  // row.
  void Add(const Match& match);
  // Ends the current row, which may have had no cell.
  void EndRow();
  // Comes now and then between rows, with the last that has been read. If the client has heard
  // nothing for a second, it gets the rows so far, or else is told how far the read has come.
  void NoteProgress(std::string_view row);
  // Sends what is left, with the statistics if there are any.
  void Finish(const google::bigtable::v2::ReadStats* stats);

  int64_t rows() const { return rows_; }
  int64_t cells() const { return cells_; }

 private:
  using Clock = std::chrono::steady_clock;

  // Returns how many bytes of the current row the response still takes, after sending it if it is
  // full.
  size_t MakeRoom(size_t wanted_bytes);
  // Leaves the current row alone in the response, so that others do not take it past a client's
  // limit.
  void SendEarlierRows();
  void Flush();

  const Call& call_;
  const Send<Response> send_;
  google::protobuf::Arena arena_;
  Response* response_;
  size_t bytes_ = 0;         // About the size of the response.
  size_t bytes_of_row_ = 0;  // How much of that is of the current row.
  int chunks_before_row_ = 0;
  Clock::time_point last_sent_ = Clock::now();

  // The last cell that was added.
  std::string row_;
  std::string family_;
  std::string qualifier_;
  bool is_within_row_ = false;
  int64_t rows_ = 0;
  int64_t cells_ = 0;
};

}  // namespace colonnade::bigtable
