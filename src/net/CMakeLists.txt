colonnade_layer(net
  SOURCES socket.cc tls.cc
  PUBLIC colonnade_model
  PRIVATE OpenSSL::SSL)
