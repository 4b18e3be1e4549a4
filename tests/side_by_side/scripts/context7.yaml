scripts:
- context7.search(query="routing", library_name="next")
- context7.search(query="routing", library_name="next", output_format="dict")
- context7.search(query="routing", library_name="nothing")
- context7.doc(library_id="/vercel/next.js", query="routing")
- context7.doc(library_id="vercel/next.js/v15", query="routing")
- context7.doc(library_id="https://github.com/vercel/next.js", query="routing")
- c7.doc(library_id="nextjs", query="routing")
- run: context7.doc(library_id="zebra", query="routing")
  fails: zebra
- run: context7.doc(library_id="/a/b", query="routing")
  fails: '404'
- run: context7.doc(library_id="/vercel/next.js", query="nothing")
  fails: nothing about that
- run: context7.search(query="refused", library_name="next")
  fails: '401'
- run: context7.search(query="routing", library_name="next", output_format="xml")
  fails: output_format
