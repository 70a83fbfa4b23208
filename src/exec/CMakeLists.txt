colonnade_layer(exec
  SOURCES
    iterator_state.cc
    load.cc
    log.cc
    memory_account.cc
    process_owner.cc
    task.cc
    thread_pool.cc
  PUBLIC colonnade_model Threads::Threads
  PRIVATE spdlog::spdlog)
