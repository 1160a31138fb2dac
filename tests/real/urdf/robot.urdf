<robot name="skew">
<link name="root"/>
<link name="tip"/>
<joint name="tip" type="fixed">
  <parent link="thumb"/><child link="tip"/><limit lower="-2" upper="2"/>
  <origin xyz="-0.686 1.139 -1.307" rpy="0.021 0.019 -0.791"/><axis xyz="-0.918 -0.329 0.894"/>
</joint>
<link name="thumb"/>
<joint name="thumb" type="revolute">
  <parent link="wrist"/><child link="thumb"/><limit lower="-2" upper="2"/><mimic joint="finger" multiplier="-0.7" offset="0.2"/>
  <origin xyz="0.53 -1.318 0.167" rpy="-0.793 -0.541 0.9"/><axis xyz="0.406 -0.37 0.896"/>
</joint>
<link name="tail"/>
<joint name="tail" type="revolute">
  <parent link="hip"/><child link="tail"/><limit lower="-2" upper="2"/>
  <origin xyz="1.033 -0.323 -0.021" rpy="0.596 -0.154 0.897"/><axis xyz="0.423 -1.179 0.577"/>
</joint>
<link name="finger"/>
<joint name="finger" type="revolute">
  <parent link="wrist"/><child link="finger"/><limit lower="-2" upper="2"/>
  <origin xyz="-0.195 1.423 1.193" rpy="0.919 -0.551 -1.053"/><axis xyz="0.553 -0.109 -0.834"/>
</joint>
<link name="wrist"/>
<joint name="wrist" type="continuous">
  <parent link="slide"/><child link="wrist"/><limit lower="-2" upper="2"/>
  <origin xyz="1.498 0.457 -0.796" rpy="-0.19 -0.89 -0.525"/><axis xyz="-0.78 0.724 0.523"/>
</joint>
<link name="slide"/>
<joint name="slide" type="prismatic">
  <parent link="mount"/><child link="slide"/><limit lower="-2" upper="2"/>
  <origin xyz="-0.275 -1.364 -1.354" rpy="0.622 -1.496 0.01"/><axis xyz="-0.302 1.309 0.168"/>
</joint>
<link name="mount"/>
<joint name="mount" type="fixed">
  <parent link="hip"/><child link="mount"/><limit lower="-2" upper="2"/>
  <origin xyz="-0.643 -1.338 -0.35" rpy="1.186 1.117 -1.444"/><axis xyz="1.035 -0.396 1.353"/>
</joint>
<link name="hip"/>
<joint name="hip" type="revolute">
  <parent link="root"/><child link="hip"/><limit lower="-2" upper="2"/>
  <origin xyz="0.915 0.924 0.046" rpy="0.538 1.11 -0.818"/><axis xyz="-1.456 1.3 -1.243"/>
</joint>
</robot>
