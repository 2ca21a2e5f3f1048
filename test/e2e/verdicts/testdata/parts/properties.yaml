properties:
- {type: olm.maxOpenShiftVersion, value: "4.20"}
- {type: olm.gvk, value: {group: kettle.example.com, version: v1, kind: Kettle}}
- {type: kettle.example.com/colour, value: {name: red}}
