# conda's compiler points every program at its own libraries, which are not there on another machine.
file(RPATH_REMOVE FILE ${PROGRAM})
