<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warploupe-workspace">
    <comment>Warploupe workspace</comment>
    <icon name="warploupe"/>
    <glob pattern="*.warploupe"/>
  </mime-type>
  <mime-type type="text/x-warploupe-lesson">
    <comment>Warploupe lesson</comment>
    <sub-class-of type="text/plain"/>
    <icon name="warploupe"/>
    <glob pattern="*.lesson"/>
  </mime-type>
  <mime-type type="text/x-cuda">
    <comment>CUDA source code</comment>
    <sub-class-of type="text/x-c++src"/>
    <glob pattern="*.cu"/>
    <glob pattern="*.cuh"/>
  </mime-type>
</mime-info>
