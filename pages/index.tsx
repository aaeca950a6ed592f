export { App as default } from '@/components/shell/App';
