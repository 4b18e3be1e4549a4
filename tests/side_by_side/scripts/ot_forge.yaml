scripts:
- |-
  ot_forge.create_ext(name="weather")
  None
- run: |-
    made = ot_forge.create_ext(name="tides", pack_name="sea", function="level", description="Tides", function_description="The level")
    ot.reload()
    [type(made).__name__, ot.tools(pattern="sea.", info="min")]
  why: [forge-data]
  onetool: {returns: [str, [sea.level]]}
  pegboard: {returns: [dict, [sea.level]]}
- run: |-
    found = ot_forge.validate_ext(path="packs/good.py")
    found.splitlines()[0] if isinstance(found, str) else found
  why: [forge-data]
  onetool: {returns: Validation PASSED}
  pegboard: {returns: {valid: true, pack: good, tools: [run], errors: [], warnings: []}}
- run: ot_forge.validate_ext(path="packs/bad.py")
  why: [forge-data]
  onetool: {returns: 'Syntax error at line 1: invalid syntax'}
  pegboard: {returns: {valid: false, pack: bad, tools: [], errors: ['line 1: invalid syntax'], warnings: []}}
- run: ot_forge.install_skills(install="ot-ref")
  why: [forge-data]
  onetool:
    returns: |-
      Skill stubs for 'claude' (1 skills):
        installed: <home>/project/.claude/skills/ot-ref/SKILL.md
  pegboard: {returns: [.claude/skills/ot-ref/SKILL.md]}
- run: ot_forge.create_ext(name="Not a name")
  fails: name
