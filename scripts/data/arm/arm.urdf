<?xml version="1.0"?>
<!-- A six-axis arm with a gripper, made for these examples. -->
<robot name="arm">
  <material name="shell"><color rgba="0.86 0.87 0.9 1"/></material>
  <material name="cap"><color rgba="0.93 0.45 0.13 1"/></material>
  <material name="dark"><color rgba="0.17 0.19 0.23 1"/></material>
  <material name="steel"><color rgba="0.55 0.58 0.63 1"/></material>
  <link name="base">
    <visual><origin xyz="0 0 0.0125"/><geometry><cylinder radius="0.13" length="0.025"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.09" length="0.075"/></geometry><material name="shell"/></visual>
  </link>
  <link name="turret">
    <visual><origin xyz="0 0 0.006"/><geometry><cylinder radius="0.092" length="0.012"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.075" length="0.1"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.12" rpy="1.5708 0 0"/><geometry><cylinder radius="0.075" length="0.15"/></geometry><material name="shell"/></visual>
  </link>
  <link name="upper_arm">
    <visual><origin xyz="0 0.125 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.068" length="0.1"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.125 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.049" length="0.114"/></geometry><material name="cap"/></visual>
    <visual><origin xyz="0 0.125 0.21"/><geometry><cylinder radius="0.045" length="0.42"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.125 0.42" rpy="1.5708 0 0"/><geometry><cylinder radius="0.058" length="0.1"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.125 0.42" rpy="1.5708 0 0"/><geometry><cylinder radius="0.042" length="0.114"/></geometry><material name="cap"/></visual>
  </link>
  <link name="forearm">
    <visual><origin xyz="0 0.015 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.055" length="0.12"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.015 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.134"/></geometry><material name="cap"/></visual>
    <visual><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.038" length="0.2"/></geometry><material name="shell"/></visual>
  </link>
  <link name="wrist">
    <visual><origin xyz="0 0 0.006"/><geometry><cylinder radius="0.04" length="0.012"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.085"/><geometry><cylinder radius="0.034" length="0.17"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.17" rpy="1.5708 0 0"/><geometry><cylinder radius="0.044" length="0.09"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.17" rpy="1.5708 0 0"/><geometry><cylinder radius="0.032" length="0.104"/></geometry><material name="cap"/></visual>
  </link>
  <link name="hand">
    <visual><origin xyz="0 0 0.035"/><geometry><cylinder radius="0.03" length="0.07"/></geometry><material name="shell"/></visual>
  </link>
  <link name="palm">
    <visual><origin xyz="0 0 0.006"/><geometry><cylinder radius="0.034" length="0.012"/></geometry><material name="cap"/></visual>
    <visual><origin xyz="0 0 0.025"/><geometry><box size="0.036 0.1 0.026"/></geometry><material name="dark"/></visual>
  </link>
  <link name="left_finger">
    <visual><origin xyz="0 0.004 0.03"/><geometry><box size="0.02 0.008 0.06"/></geometry><material name="steel"/></visual>
  </link>
  <link name="right_finger">
    <visual><origin xyz="0 -0.004 0.03"/><geometry><box size="0.02 0.008 0.06"/></geometry><material name="steel"/></visual>
  </link>
  <link name="tool"/>
  <joint name="swivel" type="continuous">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.0975"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.12"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="50" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.42"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="50" velocity="2"/>
  </joint>
  <joint name="roll" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="50" velocity="2"/>
  </joint>
  <joint name="pitch" type="revolute">
    <parent link="wrist"/><child link="hand"/><origin xyz="0 0 0.17"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="50" velocity="2"/>
  </joint>
  <joint name="spin" type="continuous">
    <parent link="hand"/><child link="palm"/><origin xyz="0 0 0.07"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="palm"/><child link="left_finger"/><origin xyz="0 0 0.038"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="50" velocity="2"/>
  </joint>
  <joint name="grip_twin" type="prismatic">
    <parent link="palm"/><child link="right_finger"/><origin xyz="0 0 0.038"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="50" velocity="2"/><mimic joint="grip"/>
  </joint>
  <joint name="tool_mount" type="fixed">
    <parent link="palm"/><child link="tool"/><origin xyz="0 0 0.098"/>
  </joint>
</robot>
