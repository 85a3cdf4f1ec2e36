foreach(name IN ITEMS completion manual)
  coalex_test(package_${name} ${name}.c LIBRARIES terminal_session)
  target_compile_definitions(package_${name} PRIVATE
                             GENERATED_FOLDER="${PROJECT_BINARY_DIR}/src/package")
  add_dependencies(package_${name} manual_and_completions)
endforeach()
