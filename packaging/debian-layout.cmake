# CPack runs this on the staged files, to put them where Debian looks for them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(RENAME ${share}/doc/bitsift/LICENSE ${share}/doc/bitsift/copyright)
if(EXISTS ${share}/man/man1/bitsift.1)
  execute_process(COMMAND gzip -9n ${share}/man/man1/bitsift.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
if(EXISTS ${share}/zsh/site-functions)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()

# The unit names the tool where it was staged.
set(unit ${CPACK_TEMPORARY_DIRECTORY}/usr/lib/systemd/system/bitsift-serve.service)
if(EXISTS ${unit})
  file(READ ${unit} text)
  string(REPLACE ${CPACK_TEMPORARY_DIRECTORY} "" text "${text}")
  file(WRITE ${unit} "${text}")
endif()
