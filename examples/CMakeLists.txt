foreach(example batch_iterator quick_start row_cursor web_log)
  add_executable(${example}_example cpp/${example}.cc)
  target_link_libraries(${example}_example PRIVATE colonnade::colonnade)
endforeach()
