scripts:
- ot_llm.transform(data="zzdata", prompt="zzprompt")
- 'llm.transform(data={"zzkey": ["zzvalue"]}, prompt="zzprompt", model="large")'
- ot_llm.transform(data="zzdata", prompt="zzprompt", json_mode=True)
- ot_llm.transform_file(prompt="zzprompt", in_file="data/question.txt", out_file="out/answer.txt")
- ot_llm.transform_file(prompt="zzprompt", in_file="data/question.txt", out_file="docs/guide.md", model="large", json_mode=True)
- run: ot_llm.transform(data="zzdata", prompt="")
  fails: prompt
- run: ot_llm.transform(data="", prompt="zzprompt")
  fails: is empty
- run: ot_llm.transform(data="zzrefused", prompt="zzprompt")
  fails: not valid
- run: ot_llm.transform_file(prompt="zzprompt", in_file="absent.txt", out_file="out.txt")
  fails: absent.txt
- run: ot_llm.transform_file(prompt="zzprompt", in_file="data/latin.md", out_file="out.txt")
  fails: UTF-8
