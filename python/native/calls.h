#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>
#include <type_traits>

#include "colonnade/database.h"
#include "colonnade/fork.h"

// How the module calls the library: never with the interpreter's lock.
namespace colonnade::python {

namespace nb = nanobind;

// Returns a view of Python's bytes, which lasts as long as they do.
inline std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
// Returns a copy of the text as Python's bytes.
inline nb::bytes BytesOf(std::string_view text) { return nb::bytes(text.data(), text.size()); }

// Returns `work()`, which runs without the interpreter's lock. Ctrl-C has to wait for it, so it
// should end soon.
template <class Work>
auto Unlocked(Work&& work) {
  const nb::gil_scoped_release released;
  return work();
}

// Runs `work`, which may take long, without the interpreter's lock. If one of Python's signal
// handlers raises meanwhile, as that of Ctrl-C does, `stop` is requested, and that exception is
// thrown once the work has ended.
void RunInterruptibly(const std::stop_source& stop, const std::function<void()>& work);

// The same for work that returns something.
template <class Work>
auto Interruptibly(const std::stop_source& stop, Work work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    RunInterruptibly(stop, std::ref(work));
  } else {
    std::optional<decltype(work())> result;
    RunInterruptibly(stop, [&] { result.emplace(work()); });
    return *std::move(result);
  }
}

// Something of the library's that Python can close while it still refers to it. A call that is
// under way has its own reference. A forked child can neither use it nor destroy it, since that
// could write what the parent has buffered, or wait for one of the parent's threads.
// REQUIRES: the interpreter's lock.
template <class Object>
class Held {
 public:
  explicit Held(std::shared_ptr<Object> object) {
    auto* const kept = new std::shared_ptr<Object>(std::move(object));
    object_.reset(kept->get(), [kept, owner = owner_](Object* /*object*/) {
      if (!owner.is_inherited()) delete kept;
    });
  }

  std::shared_ptr<Object> get() const {
    owner_.Check();
    if (!object_) throw Error(Code::kInvalidOperation, "it has been closed, or its database has");
    return object_;
  }

  void Close() {
    Unlocked([object = std::move(object_)]() mutable { object.reset(); });
  }

  // Returns its Python class.
  static nb::class_<Held> Define(nb::module_& module, const char* name) {
    return nb::class_<Held>(module, name, nb::is_weak_referenceable())
        .def("close", &Held::Close)
        .def("share", [](const Held& held) { return Held(held.get()); })
        .def("is_open",
             [](const Held& held) { return held.object_ && !held.owner_.is_inherited(); })
        .def("check", [](const Held& held) { held.get(); })
        .def("is_inherited", [](const Held& held) { return held.owner_.is_inherited(); });
  }

 private:
  ProcessOwner owner_;
  std::shared_ptr<Object> object_;
};

// Lets Python's threads take turns with something that is not thread-safe.
template <class Object>
class Exclusive {
 public:
  explicit Exclusive(Object object, std::stop_source source = {})
      : stop(std::move(source)), object_(std::move(object)) {}

  template <class Work>
  auto With(Work work) {
    owner_.Check();  // An Arrow stream has no Held before it, and the lock may be the parent's.
    const std::lock_guard lock(mutex_);
    return work(object_);
  }

  const std::stop_source stop;  // Ends its reading.

 private:
  const ProcessOwner owner_;
  std::mutex mutex_;
  Object object_;
};

template <class Object>
using HeldAlone = Held<Exclusive<Object>>;

template <class Object>
HeldAlone<Object> HoldAlone(Object object, std::stop_source stop = {}) {
  return HeldAlone<Object>(std::make_shared<Exclusive<Object>>(std::move(object), std::move(stop)));
}

// The Python class of databases.
using DatabaseClass = nb::class_<Held<Database>>;
// Defines the classes of results and batches, and Database.execute.
void DefineResults(nb::module_& module, DatabaseClass& database);
// Defines the methods of Database that begin and end transactions.
void DefineTransactions(DatabaseClass& database);
// Defines the class of lookups, and Database.prepare.
void DefineLookups(nb::module_& module, DatabaseClass& database);
// Defines the options of an import, and Database.import_file.
void DefineImports(nb::module_& module, DatabaseClass& database);

// Defines the classes of tables, scans and writers, and the methods of Database that lead to them.
void DefineTables(nb::module_& module, DatabaseClass& database);
// Defines the classes of object stores and records, and Database.store.
void DefineStores(nb::module_& module, DatabaseClass& database);

}  // namespace colonnade::python
