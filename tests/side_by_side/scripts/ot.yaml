scripts:
- run: ot.version() == "2.2.2"
  why: [ot-own]
  onetool: {returns: true}
  pegboard: {returns: false}
- ot.aliases()
- ot.aliases(pattern="ca", info="min")
- ot.snippets()
- ot.snippets(info="min")
- run: ot.snippet_info(name="hi")
  why: [ot-snippet]
  onetool: {returns: {name: hi, description: Greets, params: {who: {default: you}}, example: $hi who=you}}
  pegboard: {returns: {name: hi, description: Greets, params: {who: {default: you, description: ''}}, body: '''{{ who }}''', example: $hi who=you}}
- ot.config()
- ot.servers()
- run: ot.server()
  why: [ot-lists]
  onetool: {returns: No servers configured. Add servers to servers.yaml.}
  pegboard: {returns: []}
- ot.tools(pattern="ot_timer.", info="min")
- '[sorted(tool) for tool in ot.tools(pattern="ot_timer.start")]'
- sorted(ot.tool_info(name="ot_timer.start"))
- ot.packs(pattern="ripgrep", info="min")
- sorted(ot.pack_info(name="ot_timer", info="min")["tool_names"])
- '"ot_timer.start" in ot.help(query="ot_timer.start")'
- run: |-
    found = ot.skills()
    [type(found).__name__, "ot-ref" in str(found)]
  why: [ot-lists]
  onetool: {returns: [str, true]}
  pegboard: {returns: [list, true]}
- run: '{key: value for key, value in ot.security(check="os").items() if key != "reason"}'
  why: [ot-security]
  onetool: {returns: {pattern: os, status: blocked, category: builtins}}
  pegboard: {returns: {pattern: os, status: allowed, category: imports}}
- ot.security(check="json")["status"]
- run: sorted(ot.health())
  why: [ot-own]
  onetool: {returns: [cwd, proxy, python, registry, version]}
  pegboard: {returns: [changed_tools, config, cwd, packs, problems, proxy, python, registry, sandbox, search, version]}
- run: sorted(ot.debug())
  why: [ot-debug]
  onetool: {returns: [config, paths, python, runtime, system, version]}
  pegboard: {returns: [enabled, line_limit]}
- run: sorted(ot.debug(verbose=True, env_vars=True, dependencies=True))
  why: [ot-debug]
  onetool: {returns: [config, dependencies, env, paths, python, runtime, system, version]}
  pegboard: {returns: [config, dependencies, enabled, env, line_limit, paths, system, version]}
- run: sorted(ot.stats(period="day", info="min"))
  why: [ot-stats]
  onetool: {returns: [coffees, error_count, period, savings_usd, success_rate, total_calls, total_duration_ms]}
  pegboard:
    returns:
    - context_saved
    - denied_count
    - error_count
    - estimates
    - failed_runs
    - period
    - success_rate
    - time_saved_ms
    - total_calls
    - total_duration_ms
    - total_runs
- run: ot.reload()
  why: [ot-own]
  onetool: {returns: 'OK: Configuration reloaded'}
  pegboard: {returns: {applied: true, changes: [], diagnostics: []}}
- run: |-
    stored = ctx.write("one\ntwo\nthree")
    ot.result(handle=stored["handle"], offset=2, limit=1)
  why: [ot-progress]
  onetool:
    returns:
      handle: <handle 1>
      content: two
      total_lines: 3
      returned: 1
      offset: 2
      has_more: true
      progress: lines 2-2 of 3 (66%)
      total_size_bytes: 13
      next_query: ot.result(handle='<handle 1>', offset=3, limit=1)
  pegboard:
    returns:
      handle: <handle 1>
      content: two
      total_lines: 3
      returned: 1
      offset: 2
      has_more: true
      progress: lines 2-2 of 3 (67%)
      total_size_bytes: 13
      next_query: ot.result(handle='<handle 1>', offset=3, limit=1)
- |-
  stored = ctx.write("one\ntwo\nthree")
  ot.result(handle=stored["handle"], search="^t")["content"]
- |-
  stored = ctx.write("one\ntwo\nthree")
  ot.result(handle=stored["handle"], tail=1)["content"]
- run: ot.result(handle="0badf00d")
  fails: 0badf00d
