# Run by cpack on the files that it is about to pack. `./dev package` names a weir-cc that is laid out for speed.
if(WEIR_TUNED)
  file(COPY_FILE ${WEIR_TUNED} ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/bin/weir-cc)
endif()
