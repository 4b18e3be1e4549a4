; What the Windows installer does besides Tauri's own steps.

; AI clients keep pegboard.exe running. Windows lets a running program be renamed, but not replaced or deleted.
; A copy takes its place, so that nothing is missing if the user cancels.
!macro SET_RUNNING_PEGBOARD_ASIDE
  Push $0
  Delete "$INSTDIR\pegboard-old-*.exe"
  System::Call "kernel32::GetTickCount() i .r0"
  ClearErrors
  Rename "$INSTDIR\pegboard.exe" "$INSTDIR\pegboard-old-$0.exe"
  IfErrors +3
  CopyFiles /SILENT "$INSTDIR\pegboard-old-$0.exe" "$INSTDIR\pegboard.exe"
  Delete "$INSTDIR\pegboard-old-$0.exe"
  ClearErrors
  Pop $0
!macroend

!macro NSIS_HOOK_PREINSTALL
  !insertmacro SET_RUNNING_PEGBOARD_ASIDE
!macroend

!macro NSIS_HOOK_POSTINSTALL
  MessageBox MB_YESNO|MB_ICONQUESTION "Add the pegboard command to your PATH?" /SD IDNO IDNO pegboard_stays_off_path
  nsExec::ExecToLog '"$INSTDIR\pegboard.exe" path add'
  Pop $0
  pegboard_stays_off_path:
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  nsExec::ExecToLog '"$INSTDIR\pegboard.exe" path remove'
  Pop $0
  !insertmacro SET_RUNNING_PEGBOARD_ASIDE
!macroend
