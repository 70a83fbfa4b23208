if(COLONNADE_PYTHON)
  colonnade_pytest(python)
endif()
