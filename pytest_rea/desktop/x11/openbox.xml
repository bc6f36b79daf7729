<?xml version="1.0" encoding="UTF-8"?>
<!-- Windows can be focused, moved, sized and closed. Openbox's own menus and shortcuts start programs, so none is bound. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme>
    <name>Clearlooks</name>
    <titleLayout>NLMC</titleLayout>
    <font place="ActiveWindow"><name>sans</name><size>8</size><weight>bold</weight></font>
    <font place="InactiveWindow"><name>sans</name><size>8</size><weight>bold</weight></font>
  </theme>
  <desktops><number>1</number></desktops>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"/></keybind>
    <!-- The session presses this as it starts. The agent's tools have no name for it. -->
    <keybind key="XF86Launch5">
      <action name="ForEach"><query><type>normal</type></query><then><action name="Maximize"/></then></action>
    </keybind>
  </keyboard>
  <mouse>
    <context name="Client Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Maximize">
      <mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Close">
      <mousebind button="Left" action="Click"><action name="Close"/></mousebind>
    </context>
  </mouse>
</openbox_config>
