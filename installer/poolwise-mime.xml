<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-poolwise">
    <comment>Poolwise project</comment>
    <icon name="poolwise"/>
    <glob pattern="*.poolwise"/>
  </mime-type>
  <mime-type type="application/x-poolwise-model">
    <comment>Poolwise model</comment>
    <icon name="poolwise"/>
    <glob pattern="*.poolwise-model"/>
  </mime-type>
</mime-info>
