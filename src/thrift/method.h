#pragma once

#include <string_view>

namespace Hypertable::ThriftGen {}

namespace colonnade::thrift {

// The structs that are generated from Client.thrift and Hql.thrift.
namespace ht = Hypertable::ThriftGen;

// A method of the IDL: its name, and the generated structs of its arguments and its result.
template <class ArgumentsStruct, class ResultStruct>
struct Method {
  using Arguments = ArgumentsStruct;
  using Result = ResultStruct;
  static constexpr bool kReturnsValue = requires(Result result) { result.success; };

  std::string_view name;
  // Whether it is one of Hypertable's, whose clients expect its texts in errors.
  bool is_hypertable = false;
};

}  // namespace colonnade::thrift

// Each needs the generated header of its service.
#define CLIENT_METHOD(name) THRIFT_METHOD(ht::ClientService, name, true)
#define HQL_METHOD(name) THRIFT_METHOD(ht::HqlService, name, true)
#define COLONNADE_METHOD(name) THRIFT_METHOD(rpc::ColonnadeService, name, false)
#define THRIFT_METHOD(service, name, is_hypertable) \
  Method<service##_##name##_args, service##_##name##_result> { #name, is_hypertable }
